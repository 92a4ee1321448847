package dev.gangway.support;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.GangwayException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.opentest4j.TestAbortedException;

/** Repeats a test for each device that its annotation asks for. */
final class DeviceInvocations implements TestTemplateInvocationContextProvider {
    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return true;
    }

    @Override
    public boolean mayReturnZeroTestTemplateInvocationContexts(ExtensionContext context) {
        return true;
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        Method test = context.getRequiredTestMethod();
        List<TestTemplateInvocationContext> runs = new ArrayList<>();
        if (!test.isAnnotationPresent(OnOpenCl.class) && TestDevices.includes("host")) {
            runs.add(new Invocation(test.getName() + " on host", new OnDevice(Device.host())));
        }
        if (!test.isAnnotationPresent(OnHost.class) && TestDevices.includes("opencl")) {
            List<Device> devices = TestDevices.openCl();
            for (int i = 0; i < devices.size(); i++) {
                String name = test.getName() + " on OpenCL " + i + " (" + devices.get(i).name() + ")";
                runs.add(new Invocation(name, new OnDevice(devices.get(i))));
            }
            if (devices.isEmpty()) {
                BeforeEachCallback skip = unused -> TestDevices.requireOpenCl();
                runs.add(new Invocation(test.getName() + " on OpenCL", skip));
            }
        }
        return runs.stream();
    }

    private record Invocation(String name, Extension extension) implements TestTemplateInvocationContext {
        @Override
        public String getDisplayName(int index) {
            return name;
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(extension);
        }
    }

    private static final class OnDevice
            implements ParameterResolver, BeforeEachCallback, AfterEachCallback, TestExecutionExceptionHandler {
        private final Device device;
        private final List<CommandQueue> queues = new ArrayList<>();
        private long allocatedBefore;

        OnDevice(Device device) {
            this.device = device;
        }

        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            Class<?> type = parameter.getParameter().getType();
            return type == Device.class || type == CommandQueue.class;
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            if (parameter.getParameter().getType() == Device.class) {
                return device;
            }
            CommandQueue queue = device.newQueue();
            queues.add(queue);
            return queue;
        }

        @Override
        public void beforeEach(ExtensionContext context) {
            allocatedBefore = device.allocatedBytes();
        }

        /** A test that needs a call which this run's driver is known to lack is skipped. */
        @Override
        public void handleTestExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
            String lacking = System.getProperty("gangway.test.lacking");
            boolean needsIt = lacking != null && Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                    .anyMatch(cause -> String.valueOf(cause.getMessage()).contains(lacking + " failed"));
            assumeFalse(needsIt, "The driver lacks " + lacking);
            throw thrown;
        }

        @Override
        public void afterEach(ExtensionContext context) {
            Throwable failure = context.getExecutionException().orElse(null);
            // A queue that has hung its test would hang the whole run here.
            if (queues.isEmpty() || failure instanceof TimeoutException) {
                return;
            }
            for (CommandQueue queue : queues) {
                try {
                    queue.close();
                } catch (GangwayException unreported) {
                    // A test that was skipped midway has had no chance to collect it.
                    if (!(failure instanceof TestAbortedException)) {
                        throw unreported;
                    }
                }
            }
            // Not equality: the collector may have released what an earlier test dropped.
            long left = device.allocatedBytes() - allocatedBefore;
            assertTrue(failure != null || left <= 0, () -> "The test left " + left + " bytes allocated");
        }
    }
}
