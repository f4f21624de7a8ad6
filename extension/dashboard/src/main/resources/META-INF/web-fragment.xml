<?xml version="1.0" encoding="UTF-8"?>
<web-fragment xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
              xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/web-fragment_6_0.xsd"
              version="6.0">
  <name>cdi_outbox_dashboard</name>

  <listener>
    <listener-class>io.cdioutbox.dashboard.RoleDeclaration</listener-class>
  </listener>

  <servlet>
    <servlet-name>outbox-dashboard</servlet-name>
    <servlet-class>io.cdioutbox.dashboard.DashboardServlet</servlet-class>
    <load-on-startup>100</load-on-startup>
  </servlet>
  <servlet-mapping>
    <servlet-name>outbox-dashboard</servlet-name>
    <url-pattern>/outbox/*</url-pattern>
  </servlet-mapping>

  <security-role>
    <role-name>outbox-admin</role-name>
  </security-role>
</web-fragment>
