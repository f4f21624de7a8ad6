package io.cdioutbox.servers.scenarios;

/** All that runs both in a WAR and in an EAR. To add tests and their beans, add an interface. */
public abstract class Suite extends InServer
        implements TransactionScenarios, EjbScenarios, HandlerScenarios, EventScenarios, TimingScenarios {}
