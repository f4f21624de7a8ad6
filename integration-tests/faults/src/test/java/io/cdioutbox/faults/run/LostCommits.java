package io.cdioutbox.faults.run;

import static java.util.function.Predicate.not;

import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.ReplicatedPostgres;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.faults.Sql;
import io.cdioutbox.faults.run.Books.Firing;
import io.cdioutbox.faults.run.Books.Write;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Fails over to a lagging standby, and keeps what the books of the former primary had and the standby never got. */
final class LostCommits {
    private final List<Firing> firings = new ArrayList<>();
    private final List<Write> writes = new ArrayList<>();
    private Set<Firing> firedOnStandby = Set.of();
    private Set<Write> writtenOnStandby = Set.of();

    void startStandby(ReplicatedPostgres server, TestDatabase database) {
        var standby = new Books(Sql.on(database.at(server.startLaggingStandby())));
        firedOnStandby = new HashSet<>(standby.firings());
        writtenOnStandby = new HashSet<>(standby.writes());
    }

    void promoteStandby(ReplicatedPostgres server, TestDatabase database) {
        try (DatabaseServer former = server.promoteStandby()) {
            former.dropConnections();
            var books = new Books(Sql.on(database.at(former.port())));
            books.firings().stream().filter(not(firedOnStandby::contains)).forEach(firings::add);
            books.writes().stream().filter(not(writtenOnStandby::contains)).forEach(writes::add);
        }
    }

    List<Firing> firings() {
        return firings;
    }

    List<Write> writes() {
        return writes;
    }

    String describe() {
        return "%,d events and %,d writes were committed on a primary and never reached its standby"
                .formatted(firings.stream().mapToLong(Firing::size).sum(), writes.size());
    }
}
