package io.cdioutbox.dashboard;

import io.cdioutbox.Outbox;

/** What the API keeps for one store. Its outbox is fixed to that store, so a job may use it on any thread. */
record StoreView(
        Outbox outbox, Overview overview, BulkJobs jobs, EventQueries queries, Actions actions, Removals removals) {}
