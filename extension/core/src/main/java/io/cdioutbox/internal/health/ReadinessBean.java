package io.cdioutbox.internal.health;

import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.InjectionPoint;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.Set;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.Readiness;
import org.jspecify.annotations.Nullable;

/** The check as a bean in the archive of {@code host}. Weld would put a configured bean in the extension's own. */
record ReadinessBean(Class<?> host, BeanManager beans) implements Bean<HealthCheck> {

    static void add(AfterBeanDiscovery event, Class<?> host, BeanManager beans) {
        event.addBean(new ReadinessBean(host, beans));
    }

    @Override
    public HealthCheck create(CreationalContext<HealthCheck> context) {
        return new ReadinessCheck(
                beans.createInstance().select(PublicHealth.class).get());
    }

    @Override
    public void destroy(HealthCheck check, CreationalContext<HealthCheck> context) {}

    @Override
    public Class<?> getBeanClass() {
        return host;
    }

    @Override
    public Set<Type> getTypes() {
        return Set.of(HealthCheck.class, Object.class);
    }

    @Override
    public Set<Annotation> getQualifiers() {
        return Set.of(Readiness.Literal.INSTANCE, Any.Literal.INSTANCE);
    }

    @Override
    public Class<? extends Annotation> getScope() {
        return Dependent.class;
    }

    @Override
    public @Nullable String getName() {
        return null;
    }

    @Override
    public Set<Class<? extends Annotation>> getStereotypes() {
        return Set.of();
    }

    @Override
    public Set<InjectionPoint> getInjectionPoints() {
        return Set.of();
    }

    @Override
    public boolean isAlternative() {
        return false;
    }
}
