package io.cdioutbox.dashboard;

import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;

/**
 * Declares the role that the settings name, since a server need not map a group to a role that nothing declares. Liberty
 * heeds only a declaration in a descriptor.
 */
public class RoleDeclaration implements ServletContextListener {

    /** For the server. */
    public RoleDeclaration() {}

    @Override
    public void contextInitialized(ServletContextEvent event) {
        ServletContext application = event.getServletContext();
        application.declareRoles(Options.read(application.getClassLoader()).role());
    }
}
