/**
 * Implements the public API. Below it are four layers, each of which uses only the later ones:
 * {@code deadlock}, {@code hold}, {@code runtime} and {@code state}. None knows of CDI or Jedis.
 *
 * <p>docs/contributing.md has the glossary, the invariants, and a walk through one call.
 */
@NullMarked
package io.holdfast.internal.engine;

import org.jspecify.annotations.NullMarked;
