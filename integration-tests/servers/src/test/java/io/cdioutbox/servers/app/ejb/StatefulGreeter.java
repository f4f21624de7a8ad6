package io.cdioutbox.servers.app.ejb;

import jakarta.ejb.Stateful;

@Stateful
public class StatefulGreeter extends Greeter {}
