Classifying series
------------------

The data are sets of the UCR archive (Dau et al., 2019), the UEA archive (Bagnall et al.,
2018) and the extrinsic regression archive (Tan et al., 2021), with credit to each set's
donors. ``FOLDER`` holds one archive's sets; without it, a script runs on six sets that come
with sktime.

ImagingClassifier
~~~~~~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/classification_accuracy.py FOLDER

Test accuracy on the default splits, with one seed. "No network" is ``network_weight=0``,
and MiniRocket is sktime's. The last two columns are published results
(``time-series-machine-learning/tsml-eval``, resample 0).

.. csv-table::
   :header-rows: 1

   Set, skts, No network, MiniRocket, MultiRocket-Hydra, HIVE-COTE 2
   Adiac, .857, .857, .816, .834, .806
   Beef, .900, .900, .833, .767, .833
   CBF, 1.000, .999, .999, .996, 1.000
   Coffee, 1.000, 1.000, 1.000, 1.000, 1.000
   ECG200, .920, .930, .910, .920, .860
   FaceAll, .876, .870, .807, .806, .882
   FaceFour, .989, .989, .989, .955, 1.000
   FiftyWords, .868, .859, .837, .857, .833
   Fish, .983, .983, .977, .983, .994
   GunPoint, .993, 1.000, .993, 1.000, 1.000
   Lightning2, .820, .721, .754, .656, .787
   Lightning7, .822, .808, .795, .808, .808
   OSULeaf, .979, .979, .959, .971, .967
   OliveOil, .967, .967, .933, .967, .867
   SwedishLeaf, .973, .974, .962, .979, .965
   SyntheticControl, .990, 1.000, .987, .997, 1.000
   Trace, 1.000, 1.000, 1.000, 1.000, 1.000
   **Mean**, **.937**, **.932**, **.915**, **.911**, **.918**

The design was chosen while looking at reshuffled splits of twelve of these sets, which
flatters it. FaceAll alone gives .004 of the lead over MiniRocket. The log loss is .223
(.235 with no network), and a set's mean confidence differs from its accuracy by .030 on
average (.039).

To fit and predict all 17 took 18 CPU seconds, 11 with no network, and 50 for MiniRocket.
About 2.5 s of MiniRocket's time on each set does not grow with the set, so its lag closes at
about 1,000 series.

On sktime's sets the mean is .951: ACSF1 .930, ArrowHead .857, BasicMotions 1.000,
ItalyPowerDemand .967, JapaneseVowels .989 and PLAID .965.

A fit to 50,000 generated series of 128 steps takes 202 CPU seconds and peaks at 1.1 GiB
(``benchmarks/classification_scale.py``).

What each part adds
~~~~~~~~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/classification_parts.py FOLDER

Mean accuracy over ten reshuffled splits, with at most 600 series on each side. Features
are fitted once, without labels, to a set's default training series, so some test series
have supplied shapelets. The UEA sets are Epilepsy, Handwriting, LSST and NATOPS.

.. csv-table::
   :header-rows: 1

   Parts, 17 UCR sets, 4 UEA sets, sktime's 6, All 27
   **All**, **.930**, **.790**, **.937**, **.911**
   Without pictures, .929, .779, .936, .908
   Without Rocket-style filters, .926, .777, .924, .903
   Without shapelets, .929, .780, .933, .908
   Without quantiles and outline, .928, .791, .936, .909
   Pictures alone, .906, .730, .824, .862
   Rocket-style filters alone, .920, .766, .932, .900
   Shapelets alone, .903, .756, .906, .882
   Quantiles and outline alone, .907, .635, .784, .839

The pictures add .003, with a standard error about as large. They gain most on Lightning2
(.046), Handwriting (.031) and LSST (.017), and lose most on FaceFour (.017). On the ten
sets that had no say in the choice of parts, they lose .002.

ImagingRegressor
~~~~~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/regression_accuracy.py FOLDER

Root mean squared error on the default splits, averaged over three seeds, beside published
results (``tsml-eval``, resample 0). All three sets had a say in the design.

.. csv-table::
   :header-rows: 1

   Set, skts, FreshPRINCE, ROCKET, MultiRocket, DrCIF, InceptionTime
   CardanoSentiment, .300, .289, .298, .319, .313, .379
   Covid3Month, .0403, .0402, .0389, .0480, .0430, .0547
   FloodModeling1, .0039, .0050, .0139, .0040, .0061, .0067
   **Mean rank**, 2.33, **2.00**, 3.00, 4.00, 4.00, 5.67

On Covid3Month the seeds range from .0398 to .0412, on both sides of FreshPRINCE. On
CardanoSentiment skts finds no signal, and predicts the mean.

The published network
~~~~~~~~~~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/classification_published.py FOLDER

``CNNClassifier``'s test accuracy at the last epoch, as mean and standard deviation over
five seeds, beside the figures in the papers and in the reproduction by Biswas, Gupta,
Gyawali and Karki (2019). Recurrence plots have two-dimensional states.

.. csv-table::
   :header-rows: 1

   Set, Image, Size, Epochs, skts, Reproduction, Paper
   ECG200, Recurrence plot, 32, 150, .910 ± .020, .94, 1.00
   ECG200, Difference field, 32, 500, .874 ± .009, .88, .91
   FiftyWords, Recurrence plot, 30, 500, .699 ± .008, .73, .74
   FiftyWords, Difference field, 30, 500, .708 ± .023, .70, .70

The recurrence plots are .03 below the reproduction. On ECG200 it reports the best test score
of any epoch, and one series is worth .01. Our figures involve no choice of epoch or seed.

.. csv-table::
   :header-rows: 1

   Recurrence plots of, "First fit, s", "Later fits, s", "Plain Keras, s", "One prediction, ms"
   ECG200, 6.4, 4.6, 12.2, 0.9
   FiftyWords, 53.4, 50.7, 97.1, 0.8

"Plain Keras" is the same network under ``model.fit``. The prediction includes encoding.
