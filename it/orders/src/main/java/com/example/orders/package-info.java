/** An order service that runs unchanged on Quarkus, Payara and WildFly. */
@NullMarked
package com.example.orders;

import org.jspecify.annotations.NullMarked;
