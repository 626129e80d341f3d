package com.example.quarkus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.inject.Inject;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PostPersist;
import jakarta.transaction.Transactional;
import org.junit.jupiter.api.Test;

/** Quarkus has Hibernate flush after other synchronizations, yet the lock's check comes later. */
@QuarkusTest
class HibernateTest {
  @Inject Notes notes;
  @Inject EntityManager entities;

  @Test
  void aLockLostDuringTheFlushRollsItBack() {
    notes.add("kept");
    assertThatThrownBy(() -> notes.add("lost")).isInstanceOf(LockLostException.class);

    assertThat(entities.createQuery("select name from Note", String.class).getResultList())
        .containsExactly("kept");
  }

  @ApplicationScoped
  static class Notes {
    @Inject EntityManager entities;

    @Locked("#{name}")
    @Transactional
    void add(String name) {
      Note note = new Note();
      note.name = name;
      entities.persist(note);
    }
  }

  @Entity(name = "Note")
  static class Note {
    @Id String name;

    @PostPersist
    void whileFlushing() {
      if (name.equals("lost")) {
        CDI.current().select(LockManager.class).get().getLock(name).forceUnlock();
      }
    }
  }
}
