package io.cdioutbox.compatibility;

import io.cdioutbox.Outbox;
import io.cdioutbox.dashboard.OperatorAction;
import io.cdioutbox.jms.JmsAddOn;
import io.cdioutbox.kafka.KafkaAddOn;
import io.cdioutbox.redis.RedisLeases;
import io.cdioutbox.testing.OutboxKit;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** The content of the six jars on the class path. Before Maven has packaged them, they are directories. */
final class Jars {

    private Jars() {}

    /** The files whose path matches the expression. */
    static SortedMap<String, byte[]> files(String regex) throws IOException {
        var files = new TreeMap<String, byte[]>();
        for (var member : List.of(
                Outbox.class,
                OperatorAction.class,
                RedisLeases.class,
                KafkaAddOn.class,
                JmsAddOn.class,
                OutboxKit.class)) {
            var location = Path.of(URI.create(
                    member.getProtectionDomain().getCodeSource().getLocation().toString()));
            if (Files.isDirectory(location)) {
                collect(location, regex, files);
            } else {
                try (var jar = FileSystems.newFileSystem(location)) {
                    collect(jar.getPath("/"), regex, files);
                }
            }
        }
        return files;
    }

    private static void collect(Path root, String regex, SortedMap<String, byte[]> files) throws IOException {
        try (var tree = Files.walk(root)) {
            for (var file : tree.filter(Files::isRegularFile).toList()) {
                var name = root.relativize(file).toString().replace(File.separatorChar, '/');
                if (name.matches(regex)) {
                    files.put(name, Files.readAllBytes(file));
                }
            }
        }
    }
}
