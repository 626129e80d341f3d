package com.example.ee;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.LockManager;
import io.holdfast.LockName;
import io.holdfast.Locked;
import jakarta.ejb.PostActivate;
import jakarta.ejb.Stateful;
import jakarta.inject.Inject;
import java.io.Serializable;

/** Has everything that Holdfast injects, for the server to write out and read back. */
@Stateful
public class CartEjb implements Serializable {
  private static final long serialVersionUID = 1L;

  @Inject LockManager locks;

  @Inject
  @LockName("cart")
  DistributedLock lock;

  @Inject
  @LockName("cart")
  DistributedReadWriteLock readWrite;

  /** The server may call {@code @PostActivate} on the same object, but only a copy loses this. */
  private transient boolean original;

  private boolean activated;

  public void fill() {
    original = true;
  }

  @PostActivate
  void activate() {
    activated = true;
  }

  public boolean wasPassivated() {
    return activated && !original;
  }

  @Locked("cart")
  public String checkOut() {
    int first = lock.getHoldCount();
    lock.lock();
    try {
      return "entries: " + first + ", " + locks.getLock("cart").getHoldCount() + ", " + write();
    } finally {
      lock.unlock();
    }
  }

  private String write() {
    readWrite.writeLock().lock();
    try {
      return String.valueOf(lock.getHoldCount());
    } finally {
      readWrite.writeLock().unlock();
    }
  }
}
