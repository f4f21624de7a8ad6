package io.cdioutbox.servers.app.silence;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** Tells the network timeout of the connection that the pool lends next. */
@WebServlet("/timeout")
@SuppressWarnings("BanJNDI") // The name is the test's own.
public class TimeoutServlet extends HttpServlet {
    public static final String DATA_SOURCE = "java:app/jdbc/distant";

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response)
            throws ServletException, IOException {
        try (Connection connection =
                InitialContext.<DataSource>doLookup(DATA_SOURCE).getConnection()) {
            response.getWriter().print(connection.getNetworkTimeout());
        } catch (NamingException | SQLException e) {
            throw new ServletException(e);
        }
    }
}
