<?xml version="1.0" encoding="UTF-8"?>
<persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
  <!-- The outbox takes this unit's data source as its default store, and creates its own tables there. -->
  <persistence-unit name="shop">
    <jta-data-source>jdbc/shop</jta-data-source>
    <class>com.example.shop.PurchaseOrder</class>
    <class>com.example.shop.Shipment</class>
    <exclude-unlisted-classes/>
    <properties>
      <property name="hibernate.hbm2ddl.auto" value="update"/>
    </properties>
  </persistence-unit>

  <!-- microprofile-config.properties makes this data source the store "billing". -->
  <persistence-unit name="billing">
    <jta-data-source>jdbc/billing</jta-data-source>
    <class>com.example.shop.Invoice</class>
    <exclude-unlisted-classes/>
    <properties>
      <property name="hibernate.hbm2ddl.auto" value="update"/>
    </properties>
  </persistence-unit>
</persistence>
