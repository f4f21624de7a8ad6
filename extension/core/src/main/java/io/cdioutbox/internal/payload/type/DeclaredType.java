package io.cdioutbox.internal.payload.type;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A type with its variables and wildcards replaced by what is known of them. An array's argument is its component. */
public record DeclaredType(Class<?> raw, List<DeclaredType> arguments) {
    public static final DeclaredType OBJECT = new DeclaredType(Object.class, List.of());

    public static DeclaredType of(Type type) {
        return resolve(type, Map.of());
    }

    public static boolean isJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }

    /** The class of a value, where an enum constant with a body counts as its enum. */
    public static Class<?> classOf(Object value) {
        return value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass();
    }

    /** The class, then its superclasses and interfaces, without those of the JDK. */
    public static Set<Class<?>> hierarchy(Class<?> type) {
        Set<Class<?>> found = new LinkedHashSet<>();
        if (!isJdk(type)) {
            found.add(type);
            parents(type).forEach(parent -> found.addAll(hierarchy(of(parent).raw)));
        }
        return found;
    }

    /** The methods that the classes of {@link #hierarchy} declare. */
    public static Stream<Method> methodsOf(Class<?> type) {
        return hierarchy(type).stream().flatMap(owner -> Arrays.stream(owner.getDeclaredMethods()));
    }

    /** Resolves a type from the source of this class or a supertype, using this type's arguments. */
    public DeclaredType resolve(Type written) {
        return resolve(written, bindings());
    }

    /** The argument that this type passes to a type parameter of one of its supertypes. */
    public DeclaredType argumentOf(Class<?> supertype, int index) {
        return resolve(supertype.getTypeParameters()[index]);
    }

    /** A subclass, with the type arguments that can be inferred from this type. */
    public DeclaredType narrowTo(Class<?> subclass) {
        if (subclass == raw) {
            return this;
        }
        Map<Type, DeclaredType> inferred = new HashMap<>();
        for (Type parent : parents(subclass)) {
            Class<?> parentClass = of(parent).raw;
            if (raw.isAssignableFrom(parentClass)) {
                narrowTo(parentClass).match(parent, inferred);
            }
        }
        return resolve(subclass, inferred);
    }

    /** This type, and its arguments at every depth. */
    public Stream<DeclaredType> withArguments() {
        return Stream.concat(Stream.of(this), arguments.stream().flatMap(DeclaredType::withArguments));
    }

    public int depth() {
        return 1 + arguments.stream().mapToInt(DeclaredType::depth).max().orElse(0);
    }

    public Type reflected() {
        return raw.isArray() || arguments.isEmpty() ? raw : new Parameterized(this);
    }

    private void match(Type written, Map<Type, DeclaredType> inferred) {
        if (written instanceof TypeVariable<?> variable) {
            inferred.merge(variable, narrower(of(variable), this), DeclaredType::narrower);
        } else if (written instanceof ParameterizedType generic && generic.getRawType() == raw) {
            for (int i = 0; i < arguments.size(); i++) {
                arguments.get(i).match(generic.getActualTypeArguments()[i], inferred);
            }
        }
    }

    private Map<Type, DeclaredType> bindings() {
        Map<Type, DeclaredType> bindings = new HashMap<>();
        TypeVariable<?>[] variables = raw.getTypeParameters();
        for (int i = 0; i < variables.length && i < arguments.size(); i++) {
            bindings.put(variables[i], arguments.get(i));
        }
        for (Type parent : parents(raw)) {
            resolve(parent, bindings).bindings().forEach(bindings::putIfAbsent);
        }
        return bindings;
    }

    private static DeclaredType resolve(Type type, Map<Type, DeclaredType> bindings) {
        if (type instanceof TypeVariable<?> variable) {
            DeclaredType bound = bindings.get(variable);
            if (bound != null) {
                return bound;
            }
            // A bound may mention its own variable, as in T extends Comparable<T>.
            Map<Type, DeclaredType> ended = new HashMap<>(bindings);
            ended.put(variable, OBJECT);
            return resolve(variable.getBounds()[0], ended);
        }
        if (type instanceof WildcardType wildcard) {
            return resolve(wildcard.getUpperBounds()[0], bindings);
        }
        if (type instanceof GenericArrayType array) {
            DeclaredType component = resolve(array.getGenericComponentType(), bindings);
            return new DeclaredType(component.raw.arrayType(), List.of(component));
        }
        if (type instanceof ParameterizedType generic) {
            Class<?> raw = (Class<?>) generic.getRawType();
            List<DeclaredType> arguments = new ArrayList<>();
            for (Type written : generic.getActualTypeArguments()) {
                DeclaredType argument = resolve(written, bindings);
                Type bound = raw.getTypeParameters()[arguments.size()].getBounds()[0];
                arguments.add(
                        bound instanceof Class<?> limit && argument.equals(OBJECT)
                                ? new DeclaredType(limit, List.of())
                                : argument);
            }
            return new DeclaredType(raw, List.copyOf(arguments));
        }
        Class<?> raw = (Class<?>) type;
        Type[] parts = raw.isArray() ? new Type[] {raw.getComponentType()} : raw.getTypeParameters();
        return new DeclaredType(
                raw, Arrays.stream(parts).map(part -> resolve(part, bindings)).toList());
    }

    private static DeclaredType narrower(DeclaredType one, DeclaredType other) {
        return other.raw != one.raw && other.raw.isAssignableFrom(one.raw) ? one : other;
    }

    private static List<Type> parents(Class<?> type) {
        List<Type> parents = new ArrayList<>(Arrays.asList(type.getGenericInterfaces()));
        if (type.getGenericSuperclass() != null) {
            parents.add(0, type.getGenericSuperclass());
        }
        return parents;
    }

    private record Parameterized(DeclaredType type) implements ParameterizedType {
        @Override
        public Type[] getActualTypeArguments() {
            return type.arguments.stream().map(DeclaredType::reflected).toArray(Type[]::new);
        }

        @Override
        public Type getRawType() {
            return type.raw;
        }

        @Override
        public @Nullable Type getOwnerType() {
            return type.raw.getDeclaringClass();
        }
    }
}
