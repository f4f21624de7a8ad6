package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.OPERATOR;
import static io.cdioutbox.servers.harness.Stage.SERVER;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.servers.app.dashboard.Parcels;
import io.cdioutbox.servers.app.dashboard.Trouble;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Browser;
import io.cdioutbox.servers.harness.Stage;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The page in Chromium. It is the same on every server, so the build runs this on WildFly alone. */
@Tag("services")
class DashboardBrowserIT {

    @Test
    void anOperatorFindsWhatIsStuckAndMendsIt() throws Exception {
        try (var browser = new Browser();
                var security = SERVER.enableSecurity()) {
            var application = new Application("browser").web(Parcels.class);
            try (var running = Stage.deploy(DashboardApplication.withLogin(application))) {
                browser.open(SERVER.uri("/browser/outbox"), OPERATOR);

                seesTheTroubleAsText(browser);
                setsTheHeadAsideByKeyboard(browser);
                pagesAndDiscardsTheDeadLetters(browser);
                pausesAQueue(browser);
                discardsOneCauseOfTwo(browser);
                discardsNothingThatTheFormLeavesOut(browser);
                setsAsideOnlyWhatWasConfirmed(browser);
                endsAHold(browser);
                assertThat(browser.errors()).isEmpty();
            }
            browser.awaitText("#outage", "The figures are those of");
        }
    }

    private static void seesTheTroubleAsText(Browser browser) {
        browser.awaitText(".findings", "1 blocked lane in " + Trouble.PAYMENTS, Trouble.LETTERS + " dead letters");
        browser.press("2");
        browser.awaitText("tbody", Trouble.PAYMENTS, Trouble.MARKUP, "IllegalStateException");
        browser.press("j", Keys.ENTER);
        browser.awaitText(".drawer", "IllegalStateException: " + Trouble.MARKUP, "Trouble.charge", "are hidden");
        assertThat(browser.count("main b, main img, main script, dialog b, dialog img, dialog script"))
                .isZero();
        browser.press(Keys.ESCAPE);
        browser.awaitCount("dialog", 0);
    }

    private static void setsTheHeadAsideByKeyboard(Browser browser) {
        browser.press(Keys.TAB, Keys.TAB, Keys.ENTER);
        browser.awaitText("dialog", "Set aside this event?");
        browser.press(Keys.TAB, Keys.ENTER);
        browser.awaitText("main", "No lane is blocked");
    }

    private static void pagesAndDiscardsTheDeadLetters(Browser browser) {
        int letters = Trouble.LETTERS + 1;
        browser.press("4");
        browser.awaitText("main", "No such mailbox", "Set aside by an operator", letters + " dead letters");
        browser.click("Show more");
        browser.awaitCount("main > section tbody tr", letters);

        browser.click("Discard these");
        browser.awaitText("dialog", "Discard " + Trouble.LETTERS + " dead letters?");
        browser.click("Cancel");
        browser.awaitCount("dialog", 0);
        browser.click("Discard these");
        browser.awaitText("dialog", "cannot be undone");
        browser.press(Keys.TAB, Keys.ENTER);
        browser.awaitText("#toasts", "Discard finished: " + Trouble.LETTERS + " events.");
        browser.awaitCount("main > section tbody tr", 1);
    }

    private static void pausesAQueue(Browser browser) {
        browser.press("1");
        browser.click("Pause");
        browser.awaitText("dialog", "Pause " + Trouble.PAYMENTS);
        browser.press(Keys.TAB, Keys.ENTER);
        browser.awaitText(".findings", "Delivery is paused");
    }

    private static void discardsOneCauseOfTwo(Browser browser) throws Exception {
        post("heavy", 100);
        post("Ann", 1);
        browser.awaitText(".findings", "101 dead letters");
        browser.press("4");
        browser.awaitText(".short tbody tr", "Parcel *** weighs too much", "100", "differ from this one in ids");
        browser.awaitText(".short", "Nobody knows *** there");

        browser.click("Discard these");
        agree(browser, "Discard 100 dead letters?");

        browser.awaitCount("main > section tbody tr", 2);
        browser.awaitText("main > section", "Nobody knows *** there");
    }

    private static void discardsNothingThatTheFormLeavesOut(Browser browser) {
        browser.press("/", Keys.TAB, Keys.TAB, Keys.TAB, "01");
        browser.click("Discard all");
        browser.awaitText("#toasts", "the filter \"Fired since\" is not applied yet");
        browser.click("Dismiss");

        browser.press("/", Keys.TAB, Keys.TAB, Keys.TAB, "01012999", Keys.ENTER);
        browser.awaitText("main", "Nothing matches");
        browser.press(Keys.ESCAPE, "1");
    }

    private static void setsAsideOnlyWhatWasConfirmed(Browser browser) throws Exception {
        post("busy", 3);
        browser.awaitText(".findings", "Delivery is held in parcels");
        browser.awaitText(".findings", "Due events are not being delivered", "wait in parcels", "Resume a queue");
        browser.press("3");
        browser.click("Set aside all");
        browser.awaitText("dialog", "Set aside 3 events?");

        post("busy", 50);
        agree(browser, "Set aside 3 events?");

        browser.awaitText("#toasts", "Set aside finished: 3 events.");
        browser.awaitText("main > section h2", "50 events");
        browser.click("Set aside all");
        agree(browser, "Set aside 50 events?");
        browser.awaitText("main", "Nothing is waiting");
    }

    private static void endsAHold(Browser browser) {
        browser.press("1");
        browser.click("End the hold");
        browser.awaitText("#toasts", "Ended the hold on parcels.");
        browser.awaitCount("[data-key^=end-hold]", 0);
    }

    private static void agree(Browser browser, String question) {
        browser.awaitText("dialog", question);
        browser.press(Keys.TAB, Keys.ENTER);
    }

    private static void post(String recipient, int count) throws Exception {
        var request = HttpRequest.newBuilder(SERVER.uri("/browser/parcels?to=" + recipient + "&count=" + count))
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        assertThat(HttpClient.newHttpClient()
                        .send(request, HttpResponse.BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(200);
    }
}
