package com.example.orders;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** Serves every resource under {@code /api}. */
@ApplicationPath("api")
public class OrdersApplication extends Application {}
