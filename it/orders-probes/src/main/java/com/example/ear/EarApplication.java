package com.example.ear;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;

/** Each WAR of the EAR has a copy of this package, and no other classes. */
@ApplicationPath("api")
public class EarApplication extends Application {}
