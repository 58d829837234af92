<?xml version="1.0" encoding="UTF-8"?>
{% macro field(label, entry) %}
<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>
{%- endmacro %}
{% macro material(html) %}
<material><mattext texttype="text/html">{{ html }}</mattext></material>
{%- endmacro %}
{% macro bounds(range) %}
<vargte respident="response1">{{ range.low | numeral }}</vargte><varlte respident="response1">{{ range.high | numeral }}</varlte>
{%- endmacro %}
{% macro otherwise(feedback) %}
<respcondition continue="Yes"><conditionvar><other/></conditionvar><displayfeedback feedbacktype="Response" linkrefid="{{ feedback }}"/></respcondition>
{%- endmacro %}
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
  <assessment ident="{{ quiz }}" title="{{ title }}">
    <qtimetadata>{{ field("cc_maxattempts", 1) }}</qtimetadata>
    <section ident="root_section">
      {% for group, items in groups.items() %}
      <section ident="{{ quiz }}_group_{{ loop.index }}" title="{{ group.kind }} ({{ group.label }})">
        <selection_ordering>
          <selection>
            <selection_number>1</selection_number>
            <selection_extension><points_per_item>{{ group.points | numeral }}</points_per_item></selection_extension>
          </selection>
        </selection_ordering>
        {% for item in items %}
        <item ident="{{ quiz }}_{{ item.name }}" title="{{ item.title }}">
          <itemmetadata>
            <qtimetadata>
              {{ field("question_type", "multiple_choice_question" if item.options else "numerical_question") }}
              {{ field("points_possible", group.points | numeral) }}
              {{ field("assessment_question_identifierref", quiz ~ "_bank_" ~ item.name) }}
            </qtimetadata>
          </itemmetadata>
          <presentation>
            {{ material(item.text) }}
            {% if item.options %}
            <response_lid ident="response1" rcardinality="Single">
              <render_choice>
                {% for option in item.options %}
                <response_label ident="{{ item.name }}_{{ loop.index }}">{{ material(option.text) }}</response_label>
                {% endfor %}
              </render_choice>
            </response_lid>
            {% else %}
            <response_str ident="response1" rcardinality="Single">
              <render_fib fibtype="Decimal"><response_label ident="answer1"/></render_fib>
            </response_str>
            {% endif %}
          </presentation>
          <resprocessing>
            <outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
            {{ otherwise("general_fb") }}
            {% for option in item.options %}
            {% if option.feedback %}
            <respcondition continue="Yes">
              <conditionvar><varequal respident="response1">{{ item.name }}_{{ loop.index }}</varequal></conditionvar>
              <displayfeedback feedbacktype="Response" linkrefid="{{ item.name }}_{{ loop.index }}_fb"/>
            </respcondition>
            {% endif %}
            {% endfor %}
            {% for option in item.options %}
            {% if option.is_right %}
            <respcondition continue="No">
              <conditionvar><varequal respident="response1">{{ item.name }}_{{ loop.index }}</varequal></conditionvar>
              <setvar action="Set" varname="SCORE">100</setvar>
            </respcondition>
            {% endif %}
            {% endfor %}
            {% for range in item.accepted %}
            <respcondition continue="No">
              <conditionvar>{{ bounds(range) }}</conditionvar>
              <setvar action="Set" varname="SCORE">100</setvar>
            </respcondition>
            {% endfor %}
            {% if item.mistakes %}
            {{ otherwise("general_incorrect_fb") }}
            {% endif %}
          </resprocessing>
          <itemfeedback ident="general_fb"><flow_mat>{{ material(item.solution) }}</flow_mat></itemfeedback>
          {% if item.mistakes %}
          <itemfeedback ident="general_incorrect_fb"><flow_mat>{{ material(item.mistakes) }}</flow_mat></itemfeedback>
          {% endif %}
          {% for option in item.options %}
          {% if option.feedback %}
          <itemfeedback ident="{{ item.name }}_{{ loop.index }}_fb"><flow_mat>{{ material(option.feedback) }}</flow_mat></itemfeedback>
          {% endif %}
          {% endfor %}
        </item>
        {% endfor %}
      </section>
      {% endfor %}
    </section>
  </assessment>
</questestinterop>
