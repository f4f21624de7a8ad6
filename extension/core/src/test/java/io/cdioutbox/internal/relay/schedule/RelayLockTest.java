package io.cdioutbox.internal.relay.schedule;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.cdioutbox.internal.relay.Relay;
import io.cdioutbox.internal.relay.read.RowBuffer;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The state that the scheduler's lock guards can be reached only through the scheduler. */
class RelayLockTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .importUrl(Scheduler.class.getProtectionDomain().getCodeSource().getLocation());
    private static final String SCHEDULE = Scheduler.class.getPackageName();
    private static final String READ = RowBuffer.class.getPackageName();
    private static final DescribedPredicate<JavaClass> GUARDED = belongToAnyOf(
                    WorkPlanner.class,
                    StorePlanner.class,
                    StoreReads.class,
                    HintedReads.class,
                    SharedRead.class,
                    QueueState.class,
                    QueuePacing.class,
                    Brake.class,
                    RateLimiters.class,
                    ConcurrencyLimiter.class,
                    SharedAcknowledgements.class,
                    Task.class,
                    Timer.class)
            .or(resideInAPackage(READ));

    @Test
    void theRelayHasOneLock() {
        noClasses()
                .that(resideInAPackage(Relay.class.getPackageName() + ".."))
                .and()
                .doNotBelongToAnyOf(Scheduler.class)
                .should()
                .dependOnClassesThat()
                .areAssignableTo(Lock.class)
                .check(PRODUCT);
    }

    @Test
    void onlyTheSchedulerKeepsGuardedStateInAField() {
        assertThat(PRODUCT.stream()
                        .filter(type -> !GUARDED.test(type))
                        .flatMap(type -> type.getFields().stream())
                        .filter(field -> isGuarded(field.getType())))
                .isNotEmpty()
                .allMatch(field ->
                        belongToAnyOf(Scheduler.class, StoreScheduler.class).test(field.getOwner())
                                && has(field, JavaModifier.PRIVATE));
    }

    @Test
    void noPublicMemberHandsGuardedStateOut() {
        assertThat(PRODUCT.that(resideInAPackage(SCHEDULE))).allSatisfy(type -> {
            assertThat(type.getMethods())
                    .noneMatch(method -> has(method, JavaModifier.PUBLIC) && isGuarded(method.getReturnType()));
            assertThat(type.getFields())
                    .noneMatch(field -> has(field, JavaModifier.PUBLIC) && isGuarded(field.getType()));
        });
    }

    @Test
    void otherClassesCallThePlannerOnlyInCallbacks() {
        assertThat(Stream.of(WorkPlanner.class, StorePlanner.class)
                        .flatMap(planner -> PRODUCT.get(planner).getMethodCallsToSelf().stream()))
                .filteredOn(call -> !GUARDED.or(belongToAnyOf(Scheduler.class)).test(call.getOriginOwner()))
                .isNotEmpty()
                .allMatch(call -> call.isDeclaredInLambda());
    }

    @Test
    void onlyTheSchedulingCodeUsesTheRowsInMemory() {
        noClasses()
                .that()
                .resideOutsideOfPackages(SCHEDULE, READ)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(READ)
                .check(PRODUCT);
    }

    private static boolean isGuarded(JavaType type) {
        return type.getAllInvolvedRawTypes().stream().anyMatch(GUARDED);
    }

    private static boolean has(JavaMember member, JavaModifier modifier) {
        return member.getModifiers().contains(modifier);
    }
}
