"""The overall score. The program computes it, never the model."""

from artjury_contracts.evaluation import Aeki, Alternative, SubScores, Weights
from artjury_contracts.messages import Critique, Instruction


def overall_score(weights: Weights, sub_scores: SubScores) -> float:
    """Equation 9. The rounding removes float error only, which could pass 100."""
    return round(sum(weight * sub_scores[p] for p, weight in weights.items()), 6)


def weigh(instruction: Instruction, critique: Critique) -> Aeki:
    overall = overall_score(instruction.weights, critique.sub_scores)
    others = {
        style: overall_score(weights, critique.sub_scores)
        for style, weights in instruction.alternatives.items()
    }
    return Aeki(
        weights=instruction.weights,
        sub_scores=critique.sub_scores,
        overall=overall,
        alternatives=[
            Alternative(style=style, overall=score, change=round(score - overall, 6))
            for style, score in others.items()
        ],
        critique=critique.text,
        provider=critique.provider,
        model=critique.model,
        matrix=instruction.matrix,
        prompt_version=instruction.version,
        call=critique.call,
    )
