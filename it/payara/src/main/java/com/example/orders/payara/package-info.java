/** What the order service needs on Payara. */
@NullMarked
package com.example.orders.payara;

import org.jspecify.annotations.NullMarked;
