package com.example.pager;

import java.time.Duration;

/** The paging service's own client. */
public interface PagerClient {
    void call(String team, Duration timeout);
}
