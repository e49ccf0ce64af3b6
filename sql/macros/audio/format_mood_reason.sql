create or replace macro internal.format_mood_reason(fit, uncertainty) as format(
    if(uncertainty > 0, 'an estimated {:.0f}% on the mood', '{:.0f}% on the mood'), 100 * fit
);
comment on macro internal.format_mood_reason is
'The reason text for `fit`, marked as estimated if `uncertainty` is positive.';
