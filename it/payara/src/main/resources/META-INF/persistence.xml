<?xml version="1.0" encoding="UTF-8"?>
<persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
  <persistence-unit name="orders">
    <jta-data-source>jdbc/orders</jta-data-source>
    <class>com.example.orders.Account</class>
    <class>com.example.orders.LedgerEntry</class>
    <!-- EclipseLink would otherwise keep entities in each server, and read those in place of what
         another server has committed. Neither a lock nor a fence protects against that. -->
    <shared-cache-mode>NONE</shared-cache-mode>
  </persistence-unit>
</persistence>
