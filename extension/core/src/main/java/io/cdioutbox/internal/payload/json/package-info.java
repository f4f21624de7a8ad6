/**
 * The built-in JSON mapper. Each declared type is analyzed once into a {@code TypeCodec}, which stores its values
 * exactly or refuses them. JSON-P reads and writes the text. JSON-B maps only the classes that are customized for it.
 */
@NullMarked
package io.cdioutbox.internal.payload.json;

import org.jspecify.annotations.NullMarked;
