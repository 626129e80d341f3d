package io.holdfast;

import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the application's {@code JedisClientConfig} bean that the injected {@link LockManager}
 * connects with. Use it for credentials that rotate or come from a cloud provider, which a setting
 * cannot express. It serves the default manager alone, or with {@link LockManagerName} the one
 * named there.
 */
@Documented
@Qualifier
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER, ElementType.METHOD, ElementType.TYPE})
public @interface ForLocks {}
