package io.cdioutbox.servers.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdioutbox.servers.User;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The Chromium on the PATH, without a window and with nothing of its own to fetch. */
public final class Browser implements AutoCloseable {
    private final ChromeDriver driver;

    public Browser() {
        var options = new ChromeOptions()
                .setBinary(program("chromium"))
                .addArguments(
                        "--headless",
                        "--window-size=1440,900",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox"); // It will not start as root otherwise.
        }
        var service = new ChromeDriverService.Builder().usingDriverExecutable(program("chromedriver"));
        driver = new ChromeDriver(service.build(), options);
    }

    /** Opens a page, and answers its BASIC login. */
    public void open(URI page, User user) {
        driver.get(page.toString().replace("://", "://" + user.name() + ":" + user.password() + "@"));
    }

    public void open(URI page) {
        driver.get(page.toString());
    }

    /** Goes to another part of the same page, such as {@code #/waiting}, and returns when the page has followed. */
    public void go(String fragment) {
        driver.executeAsyncScript("""
                const [fragment, done] = arguments;
                addEventListener('hashchange', () => done(), {once: true});
                location.hash === fragment ? done() : location.hash = fragment;""", fragment);
    }

    /** Posts to a path of the page's server, with the page's cookies. */
    public void post(String path) {
        assertThat(driver.executeAsyncScript(
                        "fetch(arguments[0], {method: 'POST'}).then(response => arguments[1](response.status))", path))
                .isEqualTo(200L);
    }

    /** Sets the size of the page itself, which may be smaller than any window. */
    public void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    public void saveScreenshot(Path file) throws IOException {
        Files.write(file, driver.getScreenshotAs(OutputType.BYTES));
    }

    /** The texts of those elements that stick out at a side of the page, or of a box around them. */
    public List<?> cutOff(String selector) {
        return (List<?>) driver.executeScript("""
                return [...document.querySelectorAll(arguments[0])].filter(element => {
                  const {left, right} = element.getBoundingClientRect();
                  return [document.documentElement, element.closest('.scroll'), element.closest('td')].some(box => box
                    && right > left
                    && (left < box.getBoundingClientRect().left - 1 || right > box.getBoundingClientRect().right + 1));
                }).map(element => element.textContent);""", selector);
    }

    /** Replaces the text of a field, and stays in it. */
    public void type(String selector, CharSequence... keys) {
        clickOn(selector);
        driver.findElement(By.cssSelector(selector)).sendKeys(Keys.chord(Keys.CONTROL, "a"));
        press(keys);
    }

    public void clickOn(String selector) {
        eventually(() -> driver.findElement(By.cssSelector(selector)).click());
    }

    /** Clicks once, and holds the button down for as long as a person does. */
    public void clickSlowly(String selector) {
        new Actions(driver)
                .clickAndHold(driver.findElement(By.cssSelector(selector)))
                .pause(Duration.ofMillis(150))
                .release()
                .perform();
    }

    public String text(String selector) {
        return (String) driver.executeScript("return document.querySelector(arguments[0])?.innerText ?? ''", selector);
    }

    public void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    /** Clicks the first button whose label starts with this text, once there is one. */
    public void click(String label) {
        By button = By.xpath("//button[starts-with(., '" + label + "')]");
        eventually(() -> driver.findElement(button).click());
    }

    public int count(String selector) {
        return driver.findElements(By.cssSelector(selector)).size();
    }

    public void awaitCount(String selector, int count) {
        eventually(() -> assertThat(count(selector)).as(selector).isEqualTo(count));
    }

    public void awaitText(String selector, String... texts) {
        eventually(() -> assertThat(driver.findElement(By.cssSelector(selector)).getText())
                .contains(texts));
    }

    /** Presses the page's Refresh button until an element has these texts. */
    public void refreshUntil(String selector, String... texts) {
        eventually(() -> {
            driver.findElement(By.cssSelector("[data-key=refresh]")).click();
            assertThat(text(selector)).contains(texts);
        });
    }

    /** What the console has shown in red: failed scripts and requests, and breaches of the security policy. */
    public List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().equals(Level.SEVERE))
                .map(LogEntry::getMessage)
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }

    private static void eventually(ThrowingRunnable step) {
        await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(Long.getLong("patience", 60)))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(step);
    }

    private static File program(String name) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> new File(directory, name))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        name + " is not on the PATH. On Debian: apt-get install chromium chromium-driver"));
    }
}
