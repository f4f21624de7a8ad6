package io.cdioutbox.servers.app.undiscovered;

public class Heir extends Base {}
