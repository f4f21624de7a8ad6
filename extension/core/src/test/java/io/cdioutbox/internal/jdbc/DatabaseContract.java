package io.cdioutbox.internal.jdbc;

import io.cdioutbox.databases.Databases;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.LeaseProviderContract;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInstance;

/** What the store must do on every database. It makes tables under prefixes of its own, and drops them. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DatabaseContract {
    /** It has a pool of one, which every operation must make do with. */
    Node node;

    Databases databases;

    abstract Databases open();

    @BeforeAll
    void start() {
        databases = open();
        node = Node.start(databases.create(), 1);
    }

    @BeforeEach
    void empty() {
        Node.TABLES.stream()
                .filter(table -> !table.startsWith("schema"))
                .forEach(table -> node.sql("DELETE FROM outbox_" + table));
        node.clock.set(Rows.NOW);
        node.wakeUps.set(0);
    }

    @AfterAll
    void stop() {
        try (Databases all = databases;
                Node last = node) {
            if (last != null) {
                last.dropTables();
            }
        }
    }

    @Nested
    class Firing extends EventWriterContract {
        Firing() {
            super(DatabaseContract.this.node);
        }
    }

    @Nested
    class Relaying extends StoreContract {
        Relaying() {
            super(DatabaseContract.this.node);
        }
    }

    @Nested
    class Receiving extends ArrivalsContract {
        Receiving() {
            super(DatabaseContract.this.node);
        }
    }

    @Nested
    class Naming extends NamesContract {
        Naming() {
            super(DatabaseContract.this.node);
        }
    }

    @Nested
    class Listing extends ListingContract {
        Listing() {
            super(DatabaseContract.this.node);
        }
    }

    @Nested
    class Operating extends OperatorContract {
        Operating() {
            super(DatabaseContract.this.node);
        }
    }

    @Nested
    class Troubleshooting extends TroubleContract {
        Troubleshooting() {
            super(DatabaseContract.this.node);
        }
    }

    @Nested
    class Archiving extends HistoryContract {
        Archiving() {
            super(DatabaseContract.this.node);
        }
    }

    @Nested
    class SharingFrames extends TraceContract {
        SharingFrames() {
            super(DatabaseContract.this.node);
        }
    }

    @Nested
    class Searching extends SearchContract {
        Searching() {
            super(DatabaseContract.this.node);
        }
    }

    @Nested
    class Erasing extends ErasureContract {
        Erasing() {
            super(DatabaseContract.this.node);
        }
    }

    @Nested
    class ReplayingHistory extends HistoryReplayContract {
        ReplayingHistory() {
            super(DatabaseContract.this.node);
        }
    }

    @Nested
    class Preparing extends SchemaContract {
        Preparing() {
            super(DatabaseContract.this.node);
        }
    }

    @Nested
    class Leasing extends LeaseProviderContract {
        @Override
        protected LeaseProvider provider() {
            return node.database.leases();
        }
    }
}
