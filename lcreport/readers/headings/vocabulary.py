"""The words that people use in the names of columns, in lower case and without accents."""

from typing import Literal, TypeAlias

Role: TypeAlias = Literal[
    "size", "step", "amount", "param", "model", "segment", "fold", "split", "metric", "parameter_name", "measure",
    "target", "direction", "folds", "fit_time", "aside", "unknown",
]  # fmt: skip
Split: TypeAlias = Literal["train", "val", "test"]
Spread: TypeAlias = Literal["sd", "se", "variance"]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SPLITS: dict[str, Split] = {
    **dict.fromkeys(_set("train training trn tr learn dtrain insample rollout"), "train"),
    **dict.fromkeys(_set("entrenamiento treino treinamento entrainement apprentissage latih"), "train"),
    **dict.fromkeys(_set("val valid validation validate validating vali vld va cv crossval crossvalidation"), "val"),
    **dict.fromkeys(_set("dev eval evaluation holdout heldout oof oob oos dval dvalid"), "val"),
    **dict.fromkeys(_set("validacion validacao validierung validasi"), "val"),
    **dict.fromkeys(_set("test testing tst te dtest prueba teste"), "test"),
}  # fmt: skip
# Patterns over several words, each with the one word that it stands for.
PHRASES = {
    r"cross ?validat(ion|ed)|cross val|hold out|held out|out of (sample|fold|bag)": "val",
    r"in sample|e ?in": "train",
    r"e ?out": "val",
    r"[kn] ?shots?": "shots",
    r"(standard|std) (error|err)": "sem",
    r"(standard|std|st) (deviation|dev)|ecart type|desvio padrao|desviacion estandar": "std",
    r"learning ?rate": "lr",
    r"time total timesteps|timesteps total|(total |num )?env(ironment)? steps( sampled)?( lifetime)?": "timesteps",
    r"^time (?=iterations|episodes|steps?$)": "",  # Stable-Baselines3 keeps its counters under time/
    r"^(ray tune )?(charts|env runners|sampler results)|^ray tune|(?<=evaluation )(env runners|sampler results)": "",
    r"model size|(param|parameter) count": "params",
    r"dataloader idx \d+|learning curves?|train(ing)? vs (val|valid|validation|test)": "",
}
# Chinese sets no spaces between its words, so these are looked for inside a name.
CHINESE = {
    "训练集?": "train", "验证集?": "val", "测试集?": "test", "损失值?": "loss",
    "准确率": "accuracy", "精确率": "precision",
    "召回率": "recall", "平均": "mean",
    "学习率": "lr", "轮次": "epoch", "批次": "batch", "耗时": "time",
}  # fmt: skip
STATS: dict[str, Spread] = {
    **dict.fromkeys(_set("std stds sd stdev stddev stdv sigma desv desvio desviacion"), "sd"),
    **dict.fromkeys(_set("se sem stderr"), "se"),
    **dict.fromkeys(_set("var variance"), "variance"),
}
MEANS = _set("mean means avg average averaged mu media promedio moyen moyenne")
# After 'mean' or 'median', these make it part of a metric's name.
METRIC_PARTS = _set(
    "squared square absolute abs iou precision poisson gamma pinball tweedie reciprocal average"
)
FILLER = _set("set data metric metrics value values list history hist curve percent pct all per on of y")
PARTITIONS = _set("fold split kfold")  # each has validation rows of its own
REPEATS = _set("rep repeat repetition replicate")
FOLDS = PARTITIONS | REPEATS | _set("seed run trial bootstrap")
WHOLE = _set("all overall")  # the segments that are the whole of the data, as a blank is
STEPS = {
    **dict.fromkeys(_set("step steps timestep timesteps update updates"), "step"),
    **dict.fromkeys(_set("iter iters itr iteration iterations it"), "iteration"),
    **dict.fromkeys(_set("epoch epochs ep epoca epocas epoche epoque"), "epoch"),
    **dict.fromkeys(_set("round rounds"), "round"),
    **dict.fromkeys(_set("batch batches"), "batch"),
    **dict.fromkeys(_set("episode episodes"), "episode"),
    **dict.fromkeys(_set("generation"), "generation"),
}
STEP_FILLER = _set("global current cur trainer num n number no nr idx index id boosting boost list total")
COUNTS = _set(
    "size sizes sz n m num nb samples examples instances rows count counts observations obs points images "
    "records shots anchor anchors amount labels labeled labelled sentences documents docs subjects patients "
    "cases items tamano tamanos tamanho muestras amostras taille jumlah"
)
PERCENTS = _set("pct percent percentage perc porcentaje")
SHARES = PERCENTS | _set("fraction fractions frac fracs ratio ratios share proportion portion fraccion")
SIZE_FILLER = _set(
    "set data dataset sample subset of number no abs absolute used total actual mean avg de list"
)
SIZE_UNITS = dict.fromkeys(_set("k thousand thousands x1000"), 1e3) | dict.fromkeys(
    _set("million millions"), 1e6
)
# What grows in a study of scaling, and some of it during one run too.
AMOUNTS = {
    **dict.fromkeys(_set("params parameters"), "parameters"),
    **dict.fromkeys(_set("tokens token"), "tokens"),
    **dict.fromkeys(_set("flops flop flos compute"), "compute"),
    **dict.fromkeys(_set("frames frame"), "frames"),
}
AMOUNT_FILLER = _set("n num number no of count total model trainable non embedding input seen consumed in")
AMOUNT_UNITS = SIZE_UNITS | {"m": 1e6} | dict.fromkeys(_set("b bn billion billions"), 1e9)
SURE_SIZES = _set("size sizes anchor labeled labelled shots")
BOUNDS = _set("min max ci ci95 lower upper low high lo hi q1 q3 q25 q75 p25 p75 gap delta")
DERIVED = _set("diff difference vs n num count to")  # from a metric, as in time_to_accuracy
# What is logged beside the scores, and is none.
ASIDES = BOUNDS | _set(
    "lr lr0 lr1 lr2 time times timestamp date wall walltime seconds sec secs second ms minutes runtime duration "
    "timer elapsed eta memory mem gpu cpu grad gradient norm diff difference rank flos flops tokens "
    "throughput speed momentum params parameters scale decay "
    "size sizes n num count samples support vs weight patience fps len length pid restore this"
)
# Tags that Ultralytics and detectron2 give only to scores of validation data.
VALIDATION_PREFIXES = ("metrics/", "bbox/AP", "segm/AP", "keypoints/AP")
# Whole names, without their separators.
PLAIN: dict[str, Role] = {
    **dict.fromkeys(_set("model models modelname modelid modeltype estimator classifier regressor clf"), "model"),
    **dict.fromkeys(_set("algorithm algo learner method runname experiment name title modelo modell"), "model"),
    **dict.fromkeys(_set("segment segments segmentname slice slices slicename"), "segment"),
    **dict.fromkeys(_set("metric metricname metrica scoring scorer scorename scoringmetric tag"), "metric"),
    **dict.fromkeys(_set("paramname parametername hyperparametername"), "parameter_name"),
    **dict.fromkeys(_set("target targetvalue targetscore goal"), "target"),
    **dict.fromkeys(_set("higherisbetter greaterisbetter"), "direction"),
    **dict.fromkeys(_set("folds nfolds numfolds kfolds cvfolds nsplits cvsplits nseeds nruns nrepeats"), "folds"),
    **dict.fromkeys(_set("reps nreps ndraws"), "folds"),
    **dict.fromkeys(_set("randomstate randomseed outerseed innerseed seeds draw resample"), "fold"),
    **dict.fromkeys(_set("dataseed sampleseed subsampleseed subsetseed samplingseed modelseed"), "fold"),
}  # fmt: skip
HYPERPARAMETERS = _set(
    "alpha alphas c gamma lambda lambdas k degree degrees depth maxdepth treedepth nneighbors neighbors "
    "nestimators ntrees numtrees trees minsamplesleaf minsamplessplit maxfeatures maxleafnodes numleaves "
    "ccpalpha lr dropout weightdecay batchsize hiddensize hiddenunits ncomponents nfeatures numfeatures "
    "nlayers numlayers nclusters nhidden nunits numunits regularization "
    "regularisation polynomialdegree complexity l1ratio reglambda regalpha l2leafreg minchildweight "
    "minchildsamples colsamplebytree varsmoothing maxiter hiddendim hiddenlayersizes "
    "imgsize imagesize imgsz patchsize kernelsize windowsize embeddingsize"
)
# Settings whose values are words, some of which name a metric too: penalty=l2, criterion=log_loss.
CHOICES = _set(
    "penalty regularizer regulariser reg norm loss lossfn lossfunc lossfunction losstype lossname criterion "
    "objective distribution family distance kernel solver optimizer optimiser activation monitor"
)
# Under these, a single label such as "rmse" is the metric. Under any other name it may be a setting.
METRIC_LABELS = _set(
    "measure measurement variable key name type kind label quantity scoretype evalmetric metrics"
)
DISTANCES = _set(
    "euclidean manhattan minkowski chebyshev cosine cityblock mahalanobis"
)  # of a `metric` setting
