<server>
  <featureManager>
    <feature>cdi-4.0</feature>
    <feature>concurrent-3.0</feature>
    <feature>enterpriseBeansLite-4.0</feature>
    <feature>jndi-1.0</feature>
    <feature>jsonb-3.0</feature>
    <feature>mdb-4.0</feature>
    <feature>messagingClient-3.0</feature>
    <feature>messagingServer-3.0</feature>
    <feature>mpHealth-4.0</feature>
    <feature>mpTelemetry-2.1</feature>
    <feature>persistence-3.1</feature>
    <feature>servlet-6.0</feature>
  </featureManager>

  <httpEndpoint id="defaultHttpEndpoint" host="127.0.0.1" httpsPort="-1"/>
  <wasJmsEndpoint id="InboundJmsEndpoint" host="127.0.0.1" enabled="false"/>

  <applicationMonitor pollingRate="100ms"/>
  <applicationManager startTimeout="5m" stopTimeout="5m"/>
  <webContainer deferServletLoad="false"/>

  <library id="global">
    <fileset dir="${server.config.dir}/lib/global" includes="*.jar"/>
  </library>

  <messagingEngine>
    <queue id="requests"/>
    <queue id="orders"/>
  </messagingEngine>
  <jmsConnectionFactory id="DefaultJMSConnectionFactory">
    <properties.wasJms persistentMapping="AssuredPersistent"/>
  </jmsConnectionFactory>
  <jmsQueue id="requests" jndiName="jms/requests">
    <properties.wasJms queueName="requests"/>
  </jmsQueue>
  <jmsActivationSpec id="xa/RequestListener">
    <properties.wasJms destinationRef="requests"/>
  </jmsActivationSpec>
  <jmsQueue id="orders" jndiName="jms/orders">
    <properties.wasJms queueName="orders"/>
  </jmsQueue>
  <jmsActivationSpec id="xa/OrderListener">
    <properties.wasJms destinationRef="orders" maxConcurrency="1"/>
  </jmsActivationSpec>
</server>
