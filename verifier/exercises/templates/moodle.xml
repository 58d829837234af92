<?xml version="1.0" encoding="UTF-8"?>
<quiz>
{% for kind, exercises in categories.items() %}
  <question type="category">
    <category><text>$course$/top/{{ title | category }}/{{ kind | category }}</text></category>
  </question>
  {% for exercise in exercises %}
  <question type="cloze">
    <name><text>{{ kind | forceescape | forceescape }} {{ "%03d" % loop.index }} (level {{ exercise.level }})</text></name>
    <questiontext format="html"><text>{{ exercise | cloze }}</text></questiontext>
    <generalfeedback format="html"><text>{{ exercise.solution | html }}</text></generalfeedback>
    <penalty>0.3333333</penalty>
    <hidden>0</hidden>
    <tags><tag><text>level-{{ exercise.level }}</text></tag></tags>
  </question>
  {% endfor %}
{% endfor %}
</quiz>
