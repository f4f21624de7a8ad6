package io.cdioutbox.databases;

import static io.cdioutbox.databases.Scratch.io;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.commons.io.IOUtils.closeQuietly;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Stands between clients and a server on the loopback address, as a network does. A connection that it silences stays
 * open at both ends and carries nothing more, not even its end. Any thread may call it.
 */
public final class TcpProxy implements AutoCloseable {

    private final ServerSocket entrance = io(() -> new ServerSocket(0, 300, InetAddress.getLoopbackAddress()));
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Socket> silenced = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable Trap> trap = new AtomicReference<>();
    private int serverPort;

    public TcpProxy(int serverPort) {
        this.serverPort = serverPort;
        inBackground(this::accept);
    }

    public int port() {
        return entrance.getLocalPort();
    }

    /** Ends all connections, and leads new ones to this port. */
    public synchronized void cutOverTo(int port) {
        sockets.forEach(this::end);
        leadNewOnesTo(port);
    }

    /** Leads new connections to this port, and leaves the others as they are. */
    public synchronized void leadNewOnesTo(int port) {
        serverPort = port;
    }

    /**
     * Silences one connection: the first to send these texts, in this order, from now on. The request with the last of
     * them is lost. The result completes then.
     */
    public CompletableFuture<Void> silenceAt(String... texts) {
        return lay(List.of(texts), true);
    }

    /** In place of {@link #silenceAt}, only tells when a connection sends this text. */
    public CompletableFuture<Void> watchFor(String text) {
        return lay(List.of(text), false);
    }

    /** Whether a client has yet to give up a connection that was silenced. */
    public boolean keepsAClientWaiting() {
        return silenced.stream().anyMatch(client -> !client.isClosed());
    }

    private CompletableFuture<Void> lay(List<String> texts, boolean silences) {
        var next = new Trap(texts, silences, new ConcurrentHashMap<>(), new CompletableFuture<>());
        trap.set(next);
        return next.sprung();
    }

    @Override
    public void close() {
        closeQuietly(entrance);
        sockets.forEach(this::end);
    }

    private void accept() {
        while (!entrance.isClosed()) {
            try {
                connect(entrance.accept());
            } catch (IOException e) {
                // The proxy was closed, or the server is down and the client has been told.
            }
        }
    }

    private synchronized void connect(Socket client) throws IOException {
        sockets.add(client);
        try {
            var server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
            sockets.add(server);
            var silent = new AtomicBoolean();
            inBackground(() -> copy(client, server, silent, true));
            inBackground(() -> copy(server, client, silent, false));
        } catch (IOException e) {
            end(client);
            throw e;
        }
    }

    private void copy(Socket from, Socket to, AtomicBoolean silent, boolean requests) {
        var buffer = new byte[1 << 16];
        try {
            to.setTcpNoDelay(true);
            for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
                if (requests && !silent.get() && springsTrap(from, buffer, length)) {
                    silent.set(true);
                }
                if (!silent.get()) {
                    to.getOutputStream().write(buffer, 0, length);
                }
            }
        } catch (IOException e) {
            // A reset ends a connection as a close does.
        }
        end(from);
        if (!silent.get()) {
            end(to);
        }
    }

    private boolean springsTrap(Socket client, byte[] request, int length) {
        Trap set = trap.get();
        if (set == null
                || !set.isReached(client, new String(request, 0, length, ISO_8859_1))
                || !trap.compareAndSet(set, null)) {
            return false;
        }
        if (set.silences()) {
            silenced.add(client);
        }
        set.sprung().complete(null);
        return set.silences();
    }

    private void end(Socket socket) {
        sockets.remove(socket);
        closeQuietly(socket);
    }

    private static void inBackground(Runnable work) {
        var thread = new Thread(work, "tcp-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    private record Trap(
            List<String> texts, boolean silences, Map<Socket, Integer> seen, CompletableFuture<Void> sprung) {

        boolean isReached(Socket client, String request) {
            int next = seen.getOrDefault(client, 0);
            return next < texts.size()
                    && request.contains(texts.get(next))
                    && seen.merge(client, 1, Integer::sum) == texts.size();
        }
    }
}
