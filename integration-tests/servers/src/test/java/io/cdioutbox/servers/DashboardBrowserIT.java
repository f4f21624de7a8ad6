package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.BILLING;
import static io.cdioutbox.servers.harness.Stage.OPERATOR;
import static io.cdioutbox.servers.harness.Stage.SERVER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.databases.TcpProxy;
import io.cdioutbox.servers.app.dashboard.Parcels;
import io.cdioutbox.servers.app.dashboard.Shop;
import io.cdioutbox.servers.app.dashboard.Trouble;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Browser;
import io.cdioutbox.servers.harness.Stage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.openqa.selenium.Keys;

/** The page in Chromium. */
@Tag("services")
class DashboardBrowserIT {
    @AutoClose
    private static final Browser browser = new Browser();

    @Test
    void anOperatorFollowsAnOrderThroughAnOutageAndAnExpiredLogin() throws Exception {
        URI database = URI.create(Stage.DATABASE.url().substring("jdbc:".length()));
        try (var network = new TcpProxy(database.getPort());
                var security = SERVER.enableSecurity();
                var running = Stage.deploy(DashboardApplication.shopWithLoginForm(
                        "story", network.port(), database.getPath().substring(1)))) {
            Stage.post("/story/orders?number=13");
            Stage.post("/story/orders?number=14");

            admitsOnlyTheRoleOfTheSettings();
            tellsAnOrdersStoryInEveryStore();
            if (Stage.NAME.equals("wildfly")) {
                leadsFromAShortIdToWhatHoldsAnOrderUp();
                fitsAPhoneAndALaptop();
            }
            returnsToItsPlaceAfterALoginHasExpired();
            cancelsAndErases();
            loadsAListWhenTheDatabaseIsBack(network, database.getPort());
            browser.open(URI.create("about:blank"));
        }
    }

    private static void admitsOnlyTheRoleOfTheSettings() {
        browser.open(SERVER.uri("/story/outbox/"));
        signIn(OPERATOR);
        browser.awaitText("body", "You may not see the dashboard", "operator, who lacks the role billing");
        // That page may make no call.
        browser.open(SERVER.uri("/story/login.html"));
        browser.post("/story/expire");

        browser.open(SERVER.uri("/story/outbox/"));
        signIn(BILLING);
        browser.awaitText(".findings", "1 blocked lane in payments", "1 dead letter in receipts");
    }

    private static void tellsAnOrdersStoryInEveryStore() {
        browser.type("#find", Shop.key(13), Keys.ENTER);
        browser.refreshUntil("main", "3 waiting, 1 dead, 1 delivered", "In the store billing: 1 delivered");
    }

    private static void leadsFromAShortIdToWhatHoldsAnOrderUp() {
        String inBilling = browser.text("main > :last-child a.event code");
        browser.type("#find", inBilling, Keys.ENTER);
        browser.awaitText("main", "Events of " + inBilling, "3 waiting, 1 dead, 1 delivered", "In the store billing");

        String shortId = browser.text("a.event code");
        browser.type("#find", shortId, Keys.ENTER);
        browser.awaitText("main", "Events of " + shortId, "3 waiting, 1 dead, 1 delivered", "In the store billing");
        browser.awaitText("tbody", "Caused by java.net.ConnectException", "which has failed", "due in 6d");
        browser.clickOn(".sentence a");
        browser.awaitText(".drawer", "Retrying", "Root cause", "Shop.charge");
        browser.press(Keys.ESCAPE);
        browser.awaitCount("dialog", 0);

        browser.go("#/handlers");
        browser.awaitText("tbody", "Shop$OrderPlaced", "Shop#ship(OrderPlaced)", "10/s");
        browser.awaitCount("tbody a[href^='?store=billing#/']", 3);
    }

    private static void fitsAPhoneAndALaptop() {
        for (int width : new int[] {360, 1280}) {
            browser.resize(width, 900);
            for (String page : List.of("", "blocked-lanes", "waiting", "dead-letters", "search?q=" + Shop.key(13))) {
                browser.go("#/" + page);
                browser.awaitText("main tbody", page.equals("dead-letters") ? "Discard these" : "payments");
                assertThat(browser.cutOff("main :is(button, td, td *)"))
                        .as("%s at %d px", page, width)
                        .isEmpty();
            }
        }
    }

    private static void returnsToItsPlaceAfterALoginHasExpired() {
        browser.post("/story/expire");
        browser.awaitText("#outage", "You are signed out.");
        browser.click("Replay");
        browser.awaitText("#toasts", "nothing was changed");

        browser.click("Sign in");
        signIn(BILLING);
        browser.awaitText("main", "Events of " + Shop.key(13), "3 waiting, 1 dead");
    }

    private static void cancelsAndErases() {
        browser.click("Cancel event");
        browser.awaitText("dialog", "In the store default.");
        browser.type("dialog input", Shop.key(13), Keys.ENTER);
        browser.awaitText("main", "2 waiting, 1 dead, 1 delivered");

        browser.click("Erase");
        agree("Erase 4 events?");
        browser.awaitText("main", "Nothing is found", "In the store billing: 1 delivered");
        browser.awaitText("#toasts", "Erased 4 events. Nothing was erased in the store billing.");
    }

    private static void loadsAListWhenTheDatabaseIsBack(TcpProxy network, int databasePort) throws IOException {
        try (var refusing = new Socket()) {
            refusing.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            network.cutOverTo(refusing.getLocalPort());
            browser.go("#/waiting");
            browser.awaitText("main", "This could not be loaded");
            browser.awaitText("#pulse", "Unavailable");
            network.cutOverTo(databasePort);
        }
        browser.awaitText("main", Shop.key(14), "Loaded");
        browser.awaitText("#pulse", "Live");
    }

    private static void signIn(User user) {
        browser.type("[name=j_username]", user.name(), Keys.TAB, user.password(), Keys.ENTER);
    }

    /** The page is the same on every server. */
    @Test
    @EnabledIfSystemProperty(named = "server.name", matches = "wildfly")
    void anOperatorFindsWhatIsStuckAndMendsIt() throws Exception {
        browser.errors(); // Forgets those of the other test.
        try (var security = SERVER.enableSecurity()) {
            var application = new Application("browser").web(Parcels.class);
            try (var running = Stage.deploy(DashboardApplication.withLogin(application))) {
                browser.open(SERVER.uri("/browser/outbox"), OPERATOR);

                seesTheTroubleAsText();
                saysThatARetryInAPausedQueueRunsNothing();
                takesTheFirstClickAfterTypingAFilter();
                saysThatHistoryIsOff();
                setsTheHeadAsideByKeyboard();
                pagesAndDiscardsTheDeadLetters();
                pausesAQueue();
                discardsOneCauseOfTwo();
                discardsNothingThatTheFormLeavesOut();
                setsAsideOnlyWhatWasConfirmed();
                endsAHold();
                keepsAnEventOpenDuringAnotherUsersJob();
                showsThatTheServerIsFrozen();
                assertThat(browser.errors()).isEmpty();
            }
            browser.awaitText("#outage", "The figures are those of");
        }
    }

    private static void seesTheTroubleAsText() {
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

    private static void saysThatARetryInAPausedQueueRunsNothing() throws Exception {
        String queue = "?queue=" + URLEncoder.encode(Trouble.PAYMENTS, UTF_8);
        callAsAnotherUser("queue/pause" + queue);
        browser.click("Retry now");
        browser.awaitText("#toasts", "due now, but still waits: its queue is paused");
        browser.awaitText("tbody", "Paused");
        browser.click("Dismiss");

        callAsAnotherUser("queue/resume" + queue);
        browser.refreshUntil("tbody", "next attempt is in");
    }

    private static void takesTheFirstClickAfterTypingAFilter() {
        browser.go("#/waiting");
        browser.awaitText("main", "3 events");
        browser.type("[data-filter=error] input", "IllegalStateException ");
        browser.clickSlowly("a.event");
        browser.awaitText(".drawer", "Trouble.charge");
        browser.press(Keys.ESCAPE);
        browser.awaitText("main > section h2", "1 event");

        browser.type("[data-filter=error] input", Keys.DELETE);
        browser.clickSlowly("section header [data-key^=set-aside]");
        browser.awaitText("#toasts", "those of the previous filter");
        browser.click("Dismiss");
        browser.awaitText("main", "3 events");
        browser.type("[data-filter=error] input", "IllegalStateException");
        browser.clickSlowly("section header [data-key^=set-aside]");
        browser.awaitText("dialog", "Set aside 1 event?");
        browser.click("Cancel");

        browser.type("[data-filter=handler] input", "Trouble#charge(Charge)");
        browser.clickSlowly("nav [data-key=Handlers]");
        browser.awaitText("h1", "Handlers");
    }

    private static void saysThatHistoryIsOff() {
        browser.press("s", "shipped-long-ago", Keys.ENTER);
        browser.awaitText("main", "It may have been delivered. History is off");
    }

    private static void keepsAnEventOpenDuringAnotherUsersJob() throws Exception {
        post("busy", 7);
        browser.go("#/dead-letters?queue=parcels");
        browser.clickOn("a.event");
        browser.awaitText(".drawer", "Replay");
        String id = browser.text(".drawer dd code");

        // The lock keeps the job running until the page has seen it.
        try (Connection connection = Stage.DATABASE.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.execute("LOCK browser_dead_letter IN SHARE MODE");
            callAsAnotherUser("waiting/set-aside?queue=parcels");
            browser.awaitText("#job", "Set aside by operator");
        }
        browser.awaitCount("#job .banner", 0);
        browser.awaitText("main > section h2", "61 dead letters");
        browser.awaitText(".drawer", id);
        browser.press(Keys.ESCAPE);
        browser.awaitCount("dialog", 0);
    }

    private static void showsThatTheServerIsFrozen() throws Exception {
        try (var frozen = SERVER.freeze()) {
            browser.click("Refresh");
            browser.awaitCount("button[aria-busy=true]", 1);
            browser.awaitText("#pulse", "No answer for");
        }
        browser.awaitText("#pulse", "Live");
        browser.awaitCount("button[aria-busy=true]", 0);
    }

    private static void callAsAnotherUser(String call) throws Exception {
        byte[] login = (OPERATOR.name() + ":" + OPERATOR.password()).getBytes(UTF_8);
        var request = HttpRequest.newBuilder(SERVER.uri("/browser/outbox/api/" + call))
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login))
                .header("X-Requested-By", "test")
                .POST(HttpRequest.BodyPublishers.noBody());
        var response = HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isIn(200, 202);
    }

    private static void setsTheHeadAsideByKeyboard() {
        browser.press("2");
        browser.awaitText("main", "1 blocked lane");
        browser.press("j", Keys.TAB, Keys.TAB, Keys.TAB, Keys.ENTER);
        browser.awaitText("dialog", "Set aside this event?");
        browser.press(Keys.TAB, Keys.ENTER);
        browser.awaitText("main", "No lane is blocked");
    }

    private static void pagesAndDiscardsTheDeadLetters() {
        int letters = Trouble.LETTERS + 1;
        browser.press("4");
        browser.awaitText("main", "No such mailbox", "Set aside by an operator", letters + " dead letters");
        browser.click("Show more");
        browser.awaitCount("main > section tbody tr", letters);
        browser.clickOn("main > section tbody tr:nth-child(55) button.bad");
        agree("Discard this dead letter?");
        browser.awaitCount("main > section tbody tr", letters - 1);

        browser.click("Discard these");
        browser.awaitText("dialog", "Discard " + (Trouble.LETTERS - 1) + " dead letters?");
        browser.click("Cancel");
        browser.awaitCount("dialog", 0);
        browser.click("Discard these");
        browser.awaitText("dialog", "cannot be undone");
        browser.press(Keys.TAB, Keys.ENTER);
        browser.awaitText("#toasts", "Discard finished: " + (Trouble.LETTERS - 1) + " events.");
        browser.awaitCount("main > section tbody tr", 1);
    }

    private static void pausesAQueue() {
        browser.press("1");
        browser.click("Pause");
        browser.awaitText("dialog", "Pause " + Trouble.PAYMENTS);
        browser.press(Keys.TAB, Keys.ENTER);
        browser.awaitText(".findings", "Delivery is paused");
    }

    private static void discardsOneCauseOfTwo() throws Exception {
        post("heavy", 100);
        post("Ann", 1);
        browser.awaitText(".findings", "101 dead letters");
        browser.press("4");
        browser.awaitText(".short tbody tr", "Parcel *** weighs too much", "100", "differ from this one in ids");
        browser.awaitText(".short", "Nobody knows *** there");

        browser.click("Discard these");
        agree("Discard 100 dead letters?");

        browser.awaitCount("main > section tbody tr", 2);
        browser.awaitText("main > section", "Nobody knows *** there");
    }

    private static void discardsNothingThatTheFormLeavesOut() {
        browser.press("/", Keys.TAB, Keys.TAB, Keys.TAB, "01");
        browser.click("Discard all");
        browser.awaitText("#toasts", "the filter \"Fired since\" is not applied yet");
        browser.click("Dismiss");

        browser.press("/", Keys.TAB, Keys.TAB, Keys.TAB, "01012999", Keys.ENTER);
        browser.awaitText("main", "Nothing matches");
        browser.press(Keys.ESCAPE, "1");
    }

    private static void setsAsideOnlyWhatWasConfirmed() throws Exception {
        post("busy", 3);
        browser.awaitText(".findings", "Delivery is held in parcels");
        browser.awaitText(".findings", "Due events are not being delivered", "wait in parcels", "Resume a queue");
        browser.press("3");
        browser.click("Set aside all");
        browser.awaitText("dialog", "Set aside 3 events?");

        post("busy", 50);
        agree("Set aside 3 events?");

        browser.awaitText("#toasts", "Set aside finished: 3 events.");
        browser.awaitText("main > section h2", "50 events");
        browser.click("Set aside all");
        agree("Set aside 50 events?");
        browser.awaitText("main", "Nothing is waiting");
    }

    private static void endsAHold() {
        browser.press("1");
        browser.click("End the hold");
        browser.awaitText("#toasts", "Ended the hold on parcels.");
        browser.awaitCount("[data-key^=end-hold]", 0);
    }

    private static void agree(String question) {
        browser.awaitText("dialog", question);
        browser.press(Keys.TAB, Keys.ENTER);
    }

    private static void post(String recipient, int count) throws Exception {
        Stage.post("/browser/parcels?to=" + recipient + "&count=" + count);
    }
}
