"""Between a video's seconds and real ones, around a dive that may be partly in slow motion."""

import numpy as np

from divescore.analyse.analysis import Analysis
from divescore.track.spin import STEP_S
from divescore.track.splash import MOMENTS_S

FAR_S = 1000.0  # the speed at each end of what was analysed is taken to hold this long


class Timeline:
    """A track's steps are even in real time. Without one, the video is taken to be too."""

    def __init__(self, analysis: Analysis) -> None:
        real_s = video_s = analysis.takeoff_s + np.arange(2)
        if geometry := analysis.geometry:
            track, splash_s = geometry.track, geometry.splash.times_s
            later = splash_s > track.times_s[-1] + STEP_S
            steps = np.r_[: len(track.times_s), geometry.entry + MOMENTS_S[later] / STEP_S]
            real_s, video_s = STEP_S * steps, np.r_[track.times_s, splash_s[later]]
        slowdowns = np.diff(video_s) / np.diff(real_s)
        self.slowest = float(slowdowns.max())  # seconds of video to a real second
        self._real_s = np.r_[real_s[0] - FAR_S, real_s, real_s[-1] + FAR_S]
        self._video_s = np.r_[
            video_s[0] - FAR_S * slowdowns[0], video_s, video_s[-1] + FAR_S * slowdowns[-1]
        ]

    def after(self, video_s: float, real_s: float) -> float:
        """The video's time this many real seconds after one of its times."""
        start_s = np.interp(video_s, self._video_s, self._real_s)
        return float(np.interp(start_s + real_s, self._real_s, self._video_s))
