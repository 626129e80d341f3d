package com.example.ee;

import com.example.probes.Counter;
import io.holdfast.Locked;
import jakarta.annotation.Resource;
import jakarta.ejb.Stateless;
import jakarta.ejb.Timeout;
import jakarta.ejb.Timer;
import jakarta.ejb.TimerConfig;
import jakarta.ejb.TimerService;
import jakarta.inject.Inject;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;

/** Increments a counter from an EJB timer. */
@Stateless
@Path("probes/timer/{name}")
public class TimerProbes {
  @Resource TimerService timers;
  @Inject Counter counter;

  @POST
  public void schedule(@PathParam("name") String name) {
    timers.createSingleActionTimer(1, new TimerConfig(name, false));
  }

  @Timeout
  @Locked("#{timer.info}")
  public void fire(Timer timer) {
    counter.increment((String) timer.getInfo(), "commit");
  }
}
