"""Interactive figures that run as ipywidgets in a notebook and with no kernel in the book.

Each setting is a trait: pass it to the constructor, read it after the reader has moved a
control, assign to it, ``observe`` it, or ``ipywidgets.link`` it to another widget.
"""

from losses._extras import needs_extra

with needs_extra("widgets"):
    from losses.widgets._atlas import AtlasExplorer
    from losses.widgets._clinic import ClinicExplorer
    from losses.widgets._cost_matrix import CostMatrixEditor
    from losses.widgets._decisions import DecisionExplorer
    from losses.widgets._detection import DetectionExplorer
    from losses.widgets._eyes import EyesExplorer
    from losses.widgets._gamma import GammaExplorer
    from losses.widgets._lambda import LambdaExplorer
    from losses.widgets._minimizers import FocalMinimizerExplorer, RegularizedMinimizerExplorer
    from losses.widgets._observers import ObserverExplorer
    from losses.widgets._ordinal import OrdinalExplorer
    from losses.widgets._playground import Playground
    from losses.widgets._threshold import ThresholdExplorer

__all__ = [
    "AtlasExplorer",
    "ClinicExplorer",
    "CostMatrixEditor",
    "DecisionExplorer",
    "DetectionExplorer",
    "EyesExplorer",
    "FocalMinimizerExplorer",
    "GammaExplorer",
    "LambdaExplorer",
    "ObserverExplorer",
    "OrdinalExplorer",
    "Playground",
    "RegularizedMinimizerExplorer",
    "ThresholdExplorer",
]
