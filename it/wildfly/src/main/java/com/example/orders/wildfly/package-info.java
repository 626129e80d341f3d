/** What the order service needs on WildFly. */
@NullMarked
package com.example.orders.wildfly;

import org.jspecify.annotations.NullMarked;
