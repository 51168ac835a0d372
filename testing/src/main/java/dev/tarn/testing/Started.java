package dev.tarn.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Field;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** Gives a static {@link Postgres} field a server for as long as the tests of its class run. */
@Target(ElementType.FIELD)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(Started.Starter.class)
public @interface Started {
  /**
   * Runs before the class's own set-up. JUnit closes what it stores after the class's tear-down.
   */
  final class Starter implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) throws Exception {
      for (Field field :
          AnnotationSupport.findAnnotatedFields(context.getRequiredTestClass(), Started.class)) {
        Postgres postgres = Postgres.start();
        context.getStore(ExtensionContext.Namespace.create(Started.class)).put(field, postgres);
        field.setAccessible(true);
        field.set(null, postgres);
      }
    }
  }
}
