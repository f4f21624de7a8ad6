package io.cdioutbox.servers.app.ejb;

import jakarta.ejb.Stateless;

@Stateless
public class StatelessGreeter extends Greeter {}
