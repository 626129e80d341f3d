<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE properties SYSTEM "http://java.sun.com/dtd/properties.dtd">
<!-- Narayana's settings. One database needs no recovery, so the demo opens no port and writes no log. -->
<properties>
  <entry key="CoreEnvironmentBean.nodeIdentifier">demo</entry>
  <entry key="CoreEnvironmentBean.processImplementationClassName">com.arjuna.ats.internal.arjuna.utils.UuidProcessId</entry>
  <entry key="CoordinatorEnvironmentBean.transactionStatusManagerEnable">false</entry>
  <entry key="ObjectStoreEnvironmentBean.objectStoreType">com.arjuna.ats.internal.arjuna.objectstore.VolatileStore</entry>
</properties>
