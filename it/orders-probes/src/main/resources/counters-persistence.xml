<?xml version="1.0" encoding="UTF-8"?>
<persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
  <persistence-unit name="counters">
    <jta-data-source>jdbc/orders</jta-data-source>
    <!-- EclipseLink would otherwise keep entities in each server, whatever the lock does. -->
    <shared-cache-mode>NONE</shared-cache-mode>
  </persistence-unit>
</persistence>
