/**
 * Implements the public API. Below it are three layers, each of which uses only the later ones:
 * {@code hold}, {@code runtime} and {@code state}. None knows of CDI or Jedis.
 */
@NullMarked
package io.holdfast.internal.engine;

import org.jspecify.annotations.NullMarked;
