<?xml version="1.0" encoding="UTF-8"?>
<persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
  <persistence-unit name="orders">
    <jta-data-source>java:/jdbc/orders</jta-data-source>
    <class>com.example.orders.Account</class>
    <class>com.example.orders.LedgerEntry</class>
  </persistence-unit>
</persistence>
