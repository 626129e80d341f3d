package com.example.orders;

import io.holdfast.LockExceptionMapper;
import jakarta.ws.rs.ext.Provider;

/** Answers 409 for a busy lock, 503 when Redis is unavailable, and 500 for a lost lock. */
@Provider
public class Refusals extends LockExceptionMapper {}
