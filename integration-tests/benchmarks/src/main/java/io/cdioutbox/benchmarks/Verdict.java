package io.cdioutbox.benchmarks;

import java.util.Locale;

/** How a figure stands to its target, given the range of its runs. */
enum Verdict {
    /** Even the worst runs meet it. */
    MET,
    /** The target lies within the range, so the runs cannot tell. */
    LEVEL,
    /** Even the best runs miss it. */
    MISSED;

    static Verdict atLeast(double least, double low, double high) {
        if (low >= least) {
            return MET;
        }
        return high < least ? MISSED : LEVEL;
    }

    static Verdict atMost(double most, double low, double high) {
        return atLeast(-most, -high, -low);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
