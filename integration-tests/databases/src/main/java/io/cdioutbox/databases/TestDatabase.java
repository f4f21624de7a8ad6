package io.cdioutbox.databases;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** The address of one database, and a user who may do anything in it. */
public record TestDatabase(String url, String user, String password) {

    /** The database of this name on the server at another port. */
    public TestDatabase at(int port) {
        return new TestDatabase(url.replaceFirst(":\\d+/", ":" + port + "/"), user, password);
    }

    /** Makes pgJDBC send a statement's text each time, as the other drivers do, so that a {@link TcpProxy} sees it. */
    public TestDatabase unprepared() {
        return url.startsWith("jdbc:postgresql") ? new TestDatabase(url + "?prepareThreshold=0", user, password) : this;
    }

    /** A new connection in autocommit, outside any pool. */
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url, user, password);
    }

    /** Runs statements on a connection of their own. */
    public void execute(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(url + ": " + e.getMessage(), e);
        }
    }

    /** The first column of a query's result, as text. */
    public List<String> column(String query) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            var values = new ArrayList<String>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        } catch (SQLException e) {
            throw new IllegalStateException(url + ": " + e.getMessage(), e);
        }
    }
}
