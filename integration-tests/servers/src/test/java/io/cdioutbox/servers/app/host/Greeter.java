package io.cdioutbox.servers.app.host;

import io.cdioutbox.Durable;
import io.cdioutbox.servers.app.model.Notebook;
import io.cdioutbox.servers.app.model.Said;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Notes what it finds under a name of the application. */
@ApplicationScoped
public class Greeter {
    @Durable
    @SuppressWarnings("BanJNDI") // The name is a constant.
    void on(@Observes Said said, Notebook notebook) throws NamingException {
        notebook.write(said.topic() + "-greeting", InitialContext.doLookup("java:app/env/greeting"));
    }
}
