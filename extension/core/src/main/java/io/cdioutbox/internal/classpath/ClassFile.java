package io.cdioutbox.internal.classpath;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The constant pool and supertypes of a class file (JVMS chapter 4). Reading them is much faster than loading the
 * class.
 */
final class ClassFile {
    private static final int POOL_COUNT = 8;
    private static final int METHOD_REFERENCE = 10;

    private final ByteBuffer bytes;

    /** Where the tag of each constant is, or 0 for an index that has none. */
    private final int[] constants;

    private final int poolEnd;
    private final String poolText;

    /** Throws an unchecked exception for anything but a class file. */
    ClassFile(byte[] content) {
        bytes = ByteBuffer.wrap(content);
        constants = new int[number(POOL_COUNT)];
        int offset = POOL_COUNT + 2;
        int index = 1;
        while (index < constants.length) {
            constants[index] = offset;
            int tag = content[offset];
            index += tag == 5 || tag == 6 ? 2 : 1;
            offset += switch (tag) {
                case 1 -> 3 + number(offset + 1);
                case 7, 8, 16, 19, 20 -> 3;
                case 15 -> 4;
                case 3, 4, 9, 10, 11, 12, 17, 18 -> 5;
                case 5, 6 -> 9;
                default -> throw new IllegalArgumentException("Unknown constant " + tag);
            };
        }
        poolEnd = offset;
        poolText = new String(content, 0, poolEnd, StandardCharsets.ISO_8859_1);
    }

    String name() {
        return className(number(poolEnd + 2));
    }

    /** Its superclass and its interfaces. */
    List<String> parents() {
        IntStream interfaces = IntStream.range(0, number(poolEnd + 6)).map(i -> number(poolEnd + 8 + 2 * i));
        return IntStream.concat(IntStream.of(number(poolEnd + 4)), interfaces)
                .filter(index -> index != 0)
                .mapToObj(this::className)
                .toList();
    }

    /**
     * Whether any constant contains this ASCII text. The constants name every class and annotation that the class uses.
     */
    boolean mentions(String text) {
        return poolText.contains(text);
    }

    /** The classes whose constructors it calls. */
    List<String> constructed() {
        return IntStream.of(constants)
                .filter(offset -> offset != 0 && bytes.get(offset) == METHOD_REFERENCE)
                .filter(offset -> nameIn(number(offset + 3)).equals("<init>"))
                .mapToObj(offset -> className(number(offset + 1)))
                .toList();
    }

    private String className(int index) {
        return nameIn(index).replace('/', '.');
    }

    /** The name in a class constant or a name-and-type constant. */
    private String nameIn(int index) {
        int offset = constants[number(constants[index] + 1)] + 1;
        try {
            return new DataInputStream(new ByteArrayInputStream(bytes.array(), offset, poolEnd - offset)).readUTF();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private int number(int offset) {
        return bytes.getChar(offset);
    }
}
