package io.cdioutbox.testing;

import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.settings.CoreSettings;
import jakarta.enterprise.inject.Instance;
import java.sql.SQLException;
import javax.sql.DataSource;

/** The few statements that the kit runs past the outbox. They join the calling thread's transaction. */
final class OutboxTables {

    private final DataSource database;
    private final String prefix;

    private OutboxTables(Instance<Object> beans, StoreId store, DataSource database) {
        this.database = database;
        prefix =
                NodePlatform.read(beans.select(Platform.class).get().settings()).get(CoreSettings.TABLE_PREFIX, store);
    }

    static OutboxTables of(Instance<Object> beans, StoreId store) {
        DataSource database = store.tenant()
                ? beans.select(Tenants.class).get().dataSource(store.name())
                : beans.select(Platform.class).get().dataSource(store.name());
        return new OutboxTables(beans, store, database);
    }

    /** It does not ask the application's {@code Tenants}, which need not know a tenant that it no longer lists. */
    static OutboxTables ofTestTenant(Instance<Object> beans, String tenant) {
        return new OutboxTables(
                beans,
                StoreId.ofTenant(tenant),
                beans.select(TestTenants.class).get().dataSource(tenant));
    }

    /** Gives a waiting row a new revision, so that an attempt which is running cannot acknowledge it. */
    void revise(String deliveryId) {
        String sql = "UPDATE " + prefix + "delivery SET revision = revision + 1 WHERE delivery_id = ?";
        try (var connection = database.getConnection();
                var update = connection.prepareStatement(sql)) {
            update.setString(1, deliveryId);
            update.executeUpdate();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Unlike {@code Outbox.waiting}, it does not insert the transaction's events early, which may change their order. */
    boolean isWaiting(String deliveryId) {
        String sql = "SELECT 1 FROM " + prefix + "delivery WHERE delivery_id = ?";
        try (var connection = database.getConnection();
                var query = connection.prepareStatement(sql)) {
            query.setString(1, deliveryId);
            try (var rows = query.executeQuery()) {
                return rows.next();
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Whether there is a waiting event or a dead letter. */
    boolean hasUndelivered() {
        String sql = "SELECT 1 FROM " + prefix + "delivery UNION SELECT 1 FROM " + prefix + "dead_letter";
        try (var connection = database.getConnection();
                var query = connection.prepareStatement(sql);
                var rows = query.executeQuery()) {
            return rows.next();
        } catch (SQLException e) {
            // A tenant that was never used has no tables. SQLite says so with no SQLState.
            if (SqlErrors.stateClass(e).equals("42")
                    || String.valueOf(e.getMessage()).contains("no such table")) {
                return false;
            }
            throw new IllegalStateException(e);
        }
    }
}
