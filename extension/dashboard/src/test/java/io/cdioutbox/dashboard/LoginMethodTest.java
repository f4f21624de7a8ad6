package io.cdioutbox.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoginMethodTest {

    @ParameterizedTest
    @CsvSource({
        "<web-app/>, NONE",
        "<!-- <auth-method>BASIC</auth-method> -->, NONE",
        "<auth-method> BASIC </auth-method>, BASIC",
        "<auth-method>FORM</auth-method>, OTHER"
    })
    void readsTheLoginFromTheDescriptor(String webXml, LoginMethod login) {
        assertThat(LoginMethod.declaredIn(webXml)).isEqualTo(login);
    }
}
