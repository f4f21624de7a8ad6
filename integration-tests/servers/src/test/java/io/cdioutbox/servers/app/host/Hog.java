package io.cdioutbox.servers.app.host;

import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedScheduledExecutorService;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Takes every thread of the default scheduler, until it is told to let go. */
@WebServlet({"/hog", "/let-go"})
public class Hog extends HttpServlet {
    private final CountDownLatch letGo = new CountDownLatch(1);

    @Resource
    ManagedScheduledExecutorService scheduler;

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) {
        if (request.getServletPath().equals("/let-go")) {
            letGo.countDown();
            return;
        }
        for (int i = 0; i < 2 * Runtime.getRuntime().availableProcessors() + 1; i++) {
            var unused = scheduler.schedule(() -> letGo.await(5, TimeUnit.MINUTES), 0, TimeUnit.SECONDS);
        }
    }
}
