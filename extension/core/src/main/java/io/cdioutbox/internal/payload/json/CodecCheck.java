package io.cdioutbox.internal.payload.json;

import io.cdioutbox.internal.payload.type.Fields;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Walks a codec and the codecs within it, to collect the reasons why they would refuse values. */
final class CodecCheck {
    private record Visit(String place, TypeCodec codec) {}

    private final Set<String> problems = new LinkedHashSet<>();
    private final Set<Visit> visited = new HashSet<>();
    private final Consumer<Class<?>> namedClasses;

    CodecCheck(Consumer<Class<?>> namedClasses) {
        this.namedClasses = namedClasses;
    }

    void visit(String place, TypeCodec codec) {
        if (!visited.add(new Visit(place, codec))) {
            return;
        }
        if (codec instanceof TypeCodec.Refused refused) {
            refused.problems().forEach(problem -> problems.add(place + " " + problem));
        } else if (codec instanceof ObjectCodec object) {
            object.members().forEach(member -> visit(Fields.placeOf(member.field()), member.codec()));
        } else if (codec instanceof PolymorphicCodec polymorphic) {
            polymorphic.classes().forEach(namedClasses);
        }
        codec.parts().forEach(part -> visit(place, part));
    }

    Set<String> problems() {
        return problems;
    }
}
