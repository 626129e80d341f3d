package com.example.ee;

import jakarta.inject.Qualifier;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** A bean with no qualifier but its name would also be {@code @Default}. */
@Qualifier
@Retention(RetentionPolicy.RUNTIME)
public @interface NotDefault {}
