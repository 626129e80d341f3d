package com.example.orders;

import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;

/** Answers 422 to an order or a transfer that cannot be met. */
@Provider
public class Declines implements ExceptionMapper<DeclinedException> {
  @Override
  public Response toResponse(DeclinedException e) {
    return Response.status(422).type(MediaType.TEXT_PLAIN).entity(e.getMessage()).build();
  }
}
